"""The values of `status`: why a turn or a call lacks features or a judgment."""

OK, NO_EVIDENCE = "ok", "no evidence"
FAILED, GONE, NO_CUSTOMER = "failed", "recording gone", "no customer"  # of a call
UNVOICED, TOO_SHORT, SILENT, NOT_MEASURED = "unvoiced", "too short", "silent", "not measured"  # of a turn
OVERLAPPED = "overlapped"  # of a turn in which the customer is never heard alone
