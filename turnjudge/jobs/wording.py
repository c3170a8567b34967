"""Settling, before any call is measured, how the calls of a plan get their words."""

from dataclasses import replace

from turnjudge.choices import DEFAULT_RECOGNISER
from turnjudge.corpus.plan import Plan
from turnjudge.errors import TurnjudgeError
from turnjudge.jobs.options import Audio
from turnjudge.pretrained.hub import name_or_folder, stamps_of
from turnjudge.schema.call import Call
from turnjudge.schema.wording import Wording

TRANSCRIPTION_VERSION = 1  # raised whenever the same turns would get other words


def with_wording(plan: Plan, options: Audio, recogniser: str = "", language: str = "") -> Plan:
    """`recogniser` and `language` are a model's, which the options go before."""
    asked = _transcription(options, recogniser, language)
    asked = replace(asked, trusts_customer=options["trust_customer"])
    given: dict[str, tuple[str, ...]] = {}
    if asked.recogniser and plan.turns is not None and "text" in plan.turns:
        worded = plan.turns.dropna(subset="text")[["call", "role"]].drop_duplicates()
        for call, role in worded.itertuples(index=False):
            given[call] = (*given.get(call, ()), role)

    def of(call: Call) -> Call:
        keeps_numbers = options["keep_numbers"] and bool(asked.recogniser or call.transcripts)
        wording = replace(asked, given=given.get(call.id, ()), keeps_numbers=keeps_numbers)
        return replace(call, wording=wording)

    is_usual = asked == Wording() and not options["keep_numbers"]
    return plan if is_usual else replace(plan, calls=list(map(of, plan.calls)))


def _transcription(options: Audio, recogniser: str, language: str) -> Wording:
    if not (recogniser if options["transcribe"] is None else options["transcribe"]):
        for name in ("language", "recogniser"):
            if options.get(name):
                raise TurnjudgeError(f"--{name} has no use without transcription. Add --transcribe.")
        return Wording()
    from turnjudge.pretrained.recogniser import known_language

    name = name_or_folder(options["recogniser"] or recogniser or DEFAULT_RECOGNISER)
    language = known_language(name, options["language"] or language)
    return Wording(name, language, " ".join([str(TRANSCRIPTION_VERSION), *stamps_of(name)]))
