"""The extensions of audio files, and what each says about how to decode it."""

SOUNDFILE_SUFFIXES = frozenset(
    {
        ".wav",
        ".wav16",
        ".wav49",
        ".w64",
        ".rf64",
        ".flac",
        ".ogg",
        ".oga",
        ".opus",
        ".sph",
        ".aif",
        ".aiff",
        ".au",
        ".caf",
    }
)
# libsndfile reads MP3 too, but stops early where a variable bit rate makes it misjudge the length.
FFMPEG_SUFFIXES = frozenset({".mp3", ".m4a", ".mp4", ".aac", ".3gp", ".webm", ".mka", ".amr", ".awb", ".wma", ".g722"})
# Asterisk's files without a header: libsndfile's name for the coding, and the rate.
HEADERLESS = {
    **dict.fromkeys((".ulaw", ".ul", ".pcmu"), ("ULAW", 8000)),
    **dict.fromkeys((".alaw", ".al", ".pcma"), ("ALAW", 8000)),
    ".gsm": ("GSM610", 8000),
    ".sln": ("PCM_16", 8000),
    ".sln44": ("PCM_16", 44100),
    **{f".sln{kilohertz}": ("PCM_16", kilohertz * 1000) for kilohertz in (12, 16, 24, 32, 48)},
}
BARE_SUFFIXES = frozenset({".raw", ".pcm"})  # they say nothing of the coding, so such a file is refused with the cure
AUDIO_SUFFIXES = SOUNDFILE_SUFFIXES | FFMPEG_SUFFIXES | BARE_SUFFIXES | frozenset(HEADERLESS)
REPORT_FOLDER = "report-turnjudge"  # beside a report; the recordings in it are copies, and never input
