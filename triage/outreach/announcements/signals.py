from django.dispatch import Signal

# Sent with a `group`. A receiver returns how many digests would carry an announcement to it.
counting_digests = Signal()
