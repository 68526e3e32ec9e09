"""Tables and database servers."""
