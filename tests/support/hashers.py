from django.contrib.auth.hashers import PBKDF2PasswordHasher


class QuickHasher(PBKDF2PasswordHasher):
    """Costs nothing, and a real server can still check what it wrote."""

    iterations = 1
