"""Word lists, and splitting, correcting and matching words. It imports only libraries, and not Django."""
