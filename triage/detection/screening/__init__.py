"""The To screen lane, and the pages that teach the screen. It uses no other app of `detection`."""
