"""The languages in Latin letters, other than English. People often leave the accents out."""

from schemagen.docstrings.languages import TOOL_IN_CODE, Language, any_of
from schemagen.docstrings.roles import ATTRIBUTES, REFERENCE, REMARK
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR

_ES_USE = r"(?:[uú]s(?:ar?|es?)|util[ií](?:zar?|ces?)|ll[aá]m(?:ar?|es?))(?:l[ao]|se)?(?: (?:a )?esta \w+| esto)?"

SPANISH = Language(
    headings={
        DO_NOT_USE: rf"(?:cu[aá]ndo )?(?:no|nunca) (?:l[ao] |se debe )?{_ES_USE}(?: para| cuando| si)?",
        USE_FOR: rf"cu[aá]ndo (?:se debe )?{_ES_USE}|(?:{_ES_USE}|[uú]til|ideal) (?:para|cuando|si)|casos? de uso",
        EXAMPLES: r"ejemplos?(?: de (?:uso|llamadas?)| \d+)?",
        ARGS: r"(?:par[aá]metros?|argumentos?)(?: de entrada| opcionales| obligatorios| requeridos)?",
        ATTRIBUTES: r"atributos|campos",
        SUMMARY: r"descripci[oó]n|resumen|prop[oó]sito",
        REFERENCE: r"devuelve|retorna|retorno|lanza|excepciones|v[eé]ase tambi[eé]n",
        REMARK: r"notas?|importante|advertencias?",
    },
    openings={
        DO_NOT_USE: rf"(?:no|nunca) (?:l[ao] |se debe |debes? )?{_ES_USE}(?: para| cuando| si)\b|no sirve para\b"
        r"|(?:no|nunca) (?:l[ao] )?(?:usar|uses|utilizar|utilices?)\b",
        USE_FOR: rf"(?:{_ES_USE}(?: s[oó]lo| siempre)?|(?:es )?(?:[uú]til|ideal)) "
        r"(?:para|cuando|si|antes|despu[eé]s)\b",
        EXAMPLES: r"ejemplos?(?: de uso)? ?:",
    },
    redirections=(
        rf"(?:para|si|cuando|se|quando) .{{1,200}}?, (?:us[ae]|utili[zc][ae]) (?>{TOOL_IN_CODE})"
        r"(?!.*\b(?:primei?ro|antes)\b)",
        rf".{{0,200}}?\b(?:us[ae]|utili[zc][ae]) {TOOL_IN_CODE} (?:en su lugar|em vez)\b",
    ),
)

_PT_USE = r"(?:us(?:ar?|e)|utiliz(?:ar|e)|cham(?:ar|e))(?:-[ao]|-se)?(?: es[st]a \w+| is[st]o)?"

# Its redirections differ from Spanish ones by a word, and share their patterns.
PORTUGUESE = Language(
    headings={
        DO_NOT_USE: rf"(?:quando )?(?:n[ãa]o|nunca) {_PT_USE}(?: para| quando| se)?",
        USE_FOR: rf"quando {_PT_USE}|(?:{_PT_USE}|[uú]til|ideal) (?:para|quando|se)",
        EXAMPLES: r"exemplos?(?: de (?:uso|chamadas?|utiliza[çc][ãa]o)| \d+)?",
        ARGS: r"par[âa]metros?(?: de entrada| opcionais| obrigat[óo]rios)?",
        SUMMARY: r"descri[çc][ãa]o|resumo|objetivo",
        REFERENCE: r"devolve|lan[çc]a|exce[çc][õo]es|veja tamb[ée]m",
        REMARK: r"observa[çc](?:[ãa]o|[õo]es)|avisos?|aten[çc][ãa]o",
    },
    openings={
        DO_NOT_USE: r"(?:n[ãa]o|nunca) (?:[ao] )?(?:usar|use|utiliz(?:ar|e)|chame)\b|n[ãa]o serve para\b",
        USE_FOR: rf"(?:{_PT_USE}(?: apenas| sempre)?|(?:é )?(?:[uú]til|ideal)) (?:para|quando|se|que|antes|depois) ",
        EXAMPLES: r"exemplos?(?: de uso)? ?:",
    },
)

_FR_USE = r"(?:l['’])?(?:utilise[rz]?|appele[rz]|appelle)(?:-l[ea])?"
_FR_THIS = r"(?: cet outil| cette fonction| ceci)?"
_FR_DO_NOT_USE = rf"(?:[àa] )?(?:ne (?:pas|jamais) {_FR_USE}|(?:n['’]|ne ){_FR_USE} (?:pas|jamais)){_FR_THIS}"
_FR_WHEN = r"(?:pour|quand|lorsqu(?:e|(?=['’]))|si|avant|apr[èe]s)"

FRENCH = Language(
    headings={
        DO_NOT_USE: rf"(?:quand )?{_FR_DO_NOT_USE}(?: {_FR_WHEN})?",
        USE_FOR: any_of(
            rf"quand {_FR_USE}{_FR_THIS}",
            rf"(?:(?:[àa] )?{_FR_USE}{_FR_THIS}|utile|id[ée]al) {_FR_WHEN}",
            r"cas d['’](?:usage|utilisation)",
        ),
        EXAMPLES: r"exemples?(?: d['’](?:utilisation|usage|appels?)| \d+)?",
        ARGS: r"param[èe]tres?(?: d['’]entr[ée]e| optionnels| facultatifs| obligatoires| requis)?",
        ATTRIBUTES: r"attributs|champs",
        SUMMARY: r"résumé|objectif",
        REFERENCE: r"retourne|renvoie|(?:valeur de )?retour|l[èe]ve|voir aussi",
        REMARK: r"remarques?|avertissements?",
    },
    openings={
        DO_NOT_USE: rf"{_FR_DO_NOT_USE}\b",
        USE_FOR: rf"(?:(?:[àa] )?{_FR_USE}{_FR_THIS}(?: uniquement)?|utile|id[ée]al) {_FR_WHEN}\b",
        EXAMPLES: r"exemples?(?: d['’]utilisation)? ?:",
    },
    redirections=(
        rf"(?:pour|si) .{{1,200}}?, utilise[rz]? (?:plutôt )?(?>{TOOL_IN_CODE})(?!.*\b(?:abord|avant|puis)\b)",
        rf".{{0,200}}?\butilise[rz]? plutôt {TOOL_IN_CODE}",
    ),
)

_DE_USE = r"(?:verwenden?|(?:be)?nutzen?|einsetzen|aufrufen)"
_DE_THIS = r"(?: sie| man| du)?(?: dieses (?:tool|werkzeug)| diese funktion| dies| es)?"
_DE_WHEN = r",? (?:f(?:ü|ue)r|wenn|bei|um|zu[mr]|falls|bevor|nachdem)"

GERMAN = Language(
    headings={
        DO_NOT_USE: rf"(?:wann{_DE_THIS} )?nicht (?:zu )?(?:{_DE_USE}|geeignet)(?:{_DE_WHEN})?|nicht f(?:ü|ue)r",
        USE_FOR: any_of(
            rf"wann{_DE_THIS} (?:zu )?{_DE_USE}",
            rf"(?:(?:zu )?{_DE_USE}{_DE_THIS}|geeignet|nützlich|ideal){_DE_WHEN}",
            r"anwendungsf(?:all|älle|aelle)|einsatzzwecke?|verwendungszweck",
        ),
        EXAMPLES: r"(?:anwendungs|aufruf|verwendungs)?beispiele?(?: \d+)?|beispielaufrufe?",
        ARGS: r"(?:optionale |erforderliche |eingabe|pflicht)?(?:parameter|argumente)",
        ATTRIBUTES: r"felder",
        SUMMARY: r"beschreibung|zusammenfassung|zweck",
        REFERENCE: r"r(?:ü|ue)ckgabe(?:werte?)?|gibt zurück|ausnahmen|wirft|siehe auch",
        REMARK: r"hinweise?|wichtig|achtung|warnung",
    },
    openings={
        DO_NOT_USE: any_of(
            rf"(?:nicht|niemals) (?:zu )?(?:{_DE_USE}|geeignet|f(?:ü|ue)r|zu[mr])\b",
            rf"{_DE_USE}{_DE_THIS} (?:nicht|nie|niemals)\b",
        ),
        USE_FOR: rf"(?:(?:nur |zu )?{_DE_USE}{_DE_THIS}(?: nur| immer)?|geeignet|nützlich|ideal){_DE_WHEN}\b",
        EXAMPLES: r"beispiele? ?:",
    },
    redirections=(
        rf"(?:für|um|wenn|zum) .{{1,200}}? {_DE_USE}(?: sie)? (?>{TOOL_IN_CODE})(?!.*\b(?:zuerst|vorher)\b)",
        rf".{{0,200}}?\bstattdessen {TOOL_IN_CODE}",
    ),
)

_VI_USE = r"(?:sử )?d[ùụ]ng"

VIETNAMESE = Language(
    headings={
        DO_NOT_USE: rf"không (?:nên )?{_VI_USE}(?: khi| cho| để)?|khi nào không (?:nên )?{_VI_USE}",
        USE_FOR: rf"{_VI_USE} (?:khi|cho|để)|khi nào (?:nên )?{_VI_USE}",
        EXAMPLES: r"ví dụ(?: \d+)?",
        ARGS: r"tham số",
        ATTRIBUTES: r"thuộc tính",
        SUMMARY: r"mô tả",
        REFERENCE: r"trả về",
        REMARK: r"lưu ý",
    },
    openings={
        DO_NOT_USE: rf"không (?:nên )?{_VI_USE}\b",
        USE_FOR: rf"{_VI_USE} (?:khi|cho|để)\b",
        EXAMPLES: r"ví dụ ?[:：]",
    },
)
