"""`scripts/local`: what the functions need in order to run on this machine, with no AWS account."""
