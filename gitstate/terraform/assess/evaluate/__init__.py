"""Works out as much of a first plan as the files say. No run goes by it: there, only Terraform evaluates."""
