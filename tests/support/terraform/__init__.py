"""Real OpenTofu with its AWS provider, kept to the loopback layer in front of moto."""
