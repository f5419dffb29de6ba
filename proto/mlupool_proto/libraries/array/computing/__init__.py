"""Operations that compute new values."""
