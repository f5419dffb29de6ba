"""Programs: chains of operators that run with no context of the caller's. A one-shot call is a program of one step."""
