"""The words in which people read out a number, and how many digits each stands for. All are in lower case."""

PORTUGUESE = frozenset(("uma", "dois", "duas", "três", "quatro", "meia", "sete", "oito", "nove"))
_UNITS = """
    zero nought one two three four five six seven eight nine niner
    cero uno una dos tres cuatro cinco seis siete ocho nueve
    zéro un une deux trois quatre cinq sept huit neuf
    null eins zwei zwo drei vier fünf sechs sieben acht neun
    due tre quattro cinque sei sette otto nove
    nul een één twee drie vijf zes zeven negen
    jeden dwa trzy cztery pięć sześć siedem osiem dziewięć
    ноль нуль один два три четыре пять шесть семь восемь девять
"""
_TEENS = """
    ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen
    diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve
    dez onze doze treze catorze quatorze quinze dezesseis dezasseis dezessete dezassete dezoito dezenove dezanove
    dix douze treize seize
    zehn elf zwölf dreizehn vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn
    dieci undici dodici tredici quattordici quindici sedici diciassette diciotto diciannove
    tien twaalf dertien veertien vijftien zestien zeventien achttien negentien
    veintiuno veintidós veintitrés veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve
"""
_JOINED_TENS = {  # by how a language writes 21 as one word
    "{unit}und{ten}": (
        "ein zwei drei vier fünf sechs sieben acht neun",
        "zwanzig dreißig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig",
    ),
    "{unit}{ten}": (
        "eenen tweeën drieën vieren vijfen zesen zevenen achten negenen",
        "twintig dertig veertig vijftig zestig zeventig tachtig negentig",
    ),
    "{ten}{unit}": (
        "due tre tré quattro cinque sei sette nove",
        "venti trenta quaranta cinquanta sessanta settanta ottanta novanta",
    ),
    "{ten}{unit} ": ("uno otto", "vent trent quarant cinquant sessant settant ottant novant"),
}
TENS = frozenset(
    """
    twenty thirty forty fifty sixty seventy eighty ninety
    veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa
    vinte trinta quarenta cinquenta sessenta oitenta
    vingt vingts trente quarante cinquante soixante septante huitante nonante
    """.split()  # noqa: SIM905 - a language a line
)  # which a unit may follow, as their second digit
POWERS = {"hundred": 2, "thousand": 3, "million": 0, "billion": 0}  # the zeros that each stands for at a number's end
IDEOGRAPHS = "〇零一幺二三四五六七八九영공일이삼사오육칠팔구"
DIGITS = {
    **dict.fromkeys([*_UNITS.split(), *PORTUGUESE], 1),
    **dict.fromkeys([*_TEENS.split(), *TENS, "triple", "treble"], 2),
    "double": 1,
    **{
        word.strip(): 2
        for form, (units, tens) in _JOINED_TENS.items()
        for ten in tens.split()
        for word in [form.format(unit=unit, ten=ten) for unit in units.split()] + [ten] * (form[-1] != " ")
    },
}
ZEROS = frozenset(("oh", "o"))  # beside another digit
MISHEARD = frozenset(("won", "to", "too", "for", "fore", "ate", "tree"))  # by a recogniser, between two digits
# What people say between the groups of a number.
FILLERS = frozenset(
    """
    and then dash hyphen space slash dot point followed by sorry ok okay yes yeah yep right so it s is that
    uh um er erm ah eh oh mm hm hmm mhm huh y e et und en
    """.split()  # noqa: SIM905
)
LEADING_ON = frozenset(
    "the first second third fourth next last rest are digits numbers group ends ending in with after".split()  # noqa: SIM905
)  # which announce the next group
