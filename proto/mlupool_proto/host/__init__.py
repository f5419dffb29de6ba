"""What both ends need of the operating system and the interpreter."""
