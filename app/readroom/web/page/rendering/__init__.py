"""Text as trees that the page builds elements from. These run in a child process, and never write markup."""
