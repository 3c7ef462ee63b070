"""The command `usage`, which tests whether words are used differently in groups of documents."""
