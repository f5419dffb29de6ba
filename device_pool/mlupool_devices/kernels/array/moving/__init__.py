"""Operations that select or rearrange elements."""
