"""A folder for each kind of result. Each says how it is read, what is derived from it, and what its report says."""
