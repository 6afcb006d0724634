"""Texts and e-mails that go to many people. It may use `analysis` and every group below that."""
