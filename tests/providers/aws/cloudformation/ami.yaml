none: It is only looked up.
