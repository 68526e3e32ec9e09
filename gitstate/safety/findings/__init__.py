"""Everything that the safety rules can find, by topic. `gitstate/report/findings/` has the words for each."""
