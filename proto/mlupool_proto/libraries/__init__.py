"""The operators' declarations: a folder for each library, and in it a folder for each family."""
