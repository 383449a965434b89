from files import write  # noqa: F401
