"""From files to flat declarations: includes, modules, loops, providers and their order."""
