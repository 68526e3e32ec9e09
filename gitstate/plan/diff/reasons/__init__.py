"""Why a change is there: config, history or drift."""
