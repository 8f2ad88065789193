"""The command's exit statuses, beside 0 for success."""

FAILED_REQUIREMENT, BAD_INPUT, OUR_FAULT = 1, 2, 70
INTERRUPTED, CLOSED_PIPE = 130, 141  # as a shell reports SIGINT and SIGPIPE
