"""What watches or drives a program's work: the sanitizer, recordings, replays, case files and the load generator."""
