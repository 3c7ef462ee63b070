"""The step `translate`: a language borrows what the vectors of another know."""
