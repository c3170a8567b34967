"""One invented exchange in every transcript format: the agent speaks from 0.5 to 1.5 s, the customer from 2 to 3.5."""

import json

WORDS = [("Hello.", 0.5, 1.5, 0), ("Café", 2.0, 2.5, 1), ("closed", 2.75, 3.5, 1)]


def _item(word, start, end, **more):
    return {"start_time": str(start), "end_time": str(end), "alternatives": [{"content": word}], **more}


def _contact_lens():
    turns = [
        {
            "ParticipantId": f"id-{who}",
            "Content": word,
            "BeginOffsetMillis": start * 1000,
            "EndOffsetMillis": end * 1000,
        }
        for word, start, end, who in WORDS
    ]
    parties = [
        {"ParticipantId": f"id-{who}", "ParticipantRole": role} for who, role in enumerate(["AGENT", "CUSTOMER"])
    ]
    return {"Participants": parties, "Transcript": turns}


_JSON = {
    "contact-lens": _contact_lens(),
    "transcribe": {"results": {"items": [_item(*word[:3], speaker_label=f"spk_{word[3]}") for word in WORDS]}},
    "transcribe-channels": {"results": {"items": [_item(*word[:3], channel_label=f"ch_{word[3]}") for word in WORDS]}},
    "deepgram": {
        "results": {
            "channels": [
                {"alternatives": [{"words": [{"word": w, "start": a, "end": b, "speaker": 0} for w, a, b, _ in own]}]}
                for own in (WORDS[:1], WORDS[1:])
            ]
        }
    },
    "assemblyai": {
        "utterances": None,
        "words": [{"text": w, "start": a * 1000, "end": b * 1000, "speaker": "AB"[who]} for w, a, b, who in WORDS],
    },
    "whisperx": {
        "segments": [
            {"start": 0.5, "end": 1.5, "text": " Hello.", "speaker": "SPEAKER_01"},
            {
                "start": 2.0,
                "end": 3.5,
                "speaker": "SPEAKER_00",
                "words": [{"word": "Café"}, {"word": "closed", "start": 2.75, "end": 3.5}],
            },
        ]
    },
}
SAMPLES = {
    **{f"{service}.json": json.dumps(data) for service, data in _JSON.items()},
    "a.rttm": ";; note\nSPKR-INFO a 1 <NA> <NA> <NA> unknown x <NA>\n"
    "SPEAKER my call 1 0.5 1.0 <NA> <NA> x <NA> <NA>\nSPEAKER my call 1 2.0 1.5 <NA> <NA> y <NA> <NA>\n",
    "a.stm": "a A x 0.5 1.5 <o,f0,male> Hello.\na A x 1.5 2 ignore_time_segment_in_scoring\na B y 2 3.5 Café closed\n",
    "a.vtt": "WEBVTT\n\nNOTE hi\n\n00:00.500 --> 00:01.500\n<v.loud Agent>Hello.</v>\n\n"
    "7\n00:00:02.000 --> 00:00:03.500 align:left\n<v Ann Lee>Caf&eacute;\n<i>closed</i>\n",
    "a.srt": "1\n00:00:00,500 --> 00:00:01,500\n[SPEAKER_00]: Hello.\n\n2\n00:00:02,000 --> 00:00:02,500\n"
    "[SPEAKER_01]: Café\n\n3\n00:00:02,750 --> 00:00:03,500\nclosed\n",
    "a.txt": "0,5\t1,5\tAgent: Hello.\n\\\t100\t3000\n1.7\t1.7\tbookmark\n2.0\t3.5\tCustomer: Café closed\n",
    "a.TextGrid": 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0 4 <exists> 3\n'
    '"IntervalTier" "Bob" 0 4 3\n0 0.5 ""\n0.5 1.5 "Hello."\n1.5 4 ""\n'
    '"IntervalTier" "notes" 0 4 1\n0 4 "bad line"\n'
    '"IntervalTier" "Ann" 0 4 3\n0 2 ""\n2 3.5 "Café closed"\n3.5 4 ""\n',
    "a.csv": "start,end,speaker,text\n0 days 00:00:00.5,0 days 00:00:01.5,x,Hello.\n2,3.5,y,Café closed\n",
}
