"""Conversions to and from other libraries' objects. Each library is imported only when it is needed."""
