"""Where slow work runs: bounded threads, and child processes that can be killed."""
