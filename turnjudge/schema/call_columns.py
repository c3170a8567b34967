"""The columns of `calls.csv`. All that are not named here are the user's own."""

FIGURES = (
    *("predicted_call_rating", "dissatisfied_share", "turning_point", "turning_turn", "p_dissatisfied"),
    *("customer_turns", "customer_talk", "agent_talk", "silence", "overlap", "interruptions"),
)
LATER_FIGURES = ("duration", "queue_time", "hold_time", "transfers")
COUNTS = ("turning_turn", "customer_turns", "interruptions", "transfers")
HELD_OUT = "held_out_prediction"  # of a rated call, by a model that had not learnt from it
SURVEY_JUDGMENT = "survey_judgment"
CALLER_NUMBER = "caller_number"  # stands in for `speaker` in a private folder

# The first release's columns keep their places. The user's stand between these two lists, and `judgment` closes the
# row, so that a column which someone adds in a spreadsheet is noticed before it is overwritten.
BEFORE_OWN = ("call", *FIGURES, "status", *LATER_FIGURES, "reason", "topic")
AFTER_OWN = (CALLER_NUMBER, SURVEY_JUDGMENT, HELD_OUT, "judgment")
RESULTS = frozenset({*BEFORE_OWN, *AFTER_OWN})
NUMBERS = (*FIGURES, *LATER_FIGURES, HELD_OUT)
