"""The sizes past which input is refused."""

LONGEST_CALL_HOURS = 12
LONGEST_TURN_SECONDS = 600
MOST_RATING_LEVELS = 21  # for the paper's topologies, which have states for each
MOST_CHANNELS = 2
LOWEST_RATE = 4_000
HIGHEST_RATE = 768_000
LARGEST_TABLE_BYTES = 2 * 2**30
LARGEST_WORKBOOK_BYTES = 100 * 2**20
MOST_TABLE_CELLS = 400_000_000
MOST_TABLE_COLUMNS = 16_384
LARGEST_TRANSCRIPT_BYTES = 200 * 2**20
LARGEST_MODEL_BYTES = 200 * 2**20
REPORT_AUDIO_MB = 500  # by default; the report holds the audio of the worst calls that fit
