"""The state behind every API that takes device pointers: the process's one context, its devices and their queues."""
