"""How the front, the devices and their runners start and talk to each other."""
