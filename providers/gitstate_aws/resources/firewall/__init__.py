"""WAF and Shield."""
