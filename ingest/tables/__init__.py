"""Tables in and out: every file that a command or an upload reads, and every one that we write."""
