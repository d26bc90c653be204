"""Russian and Ukrainian."""

from schemagen.docstrings.languages import TOOL_IN_CODE, Language, any_of
from schemagen.docstrings.roles import ATTRIBUTES, REFERENCE, REMARK
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR

_RU_USE = (
    r"(?:использ(?:уй|уйте|овать|уется)|(?:вызыва|применя)(?:й|йте|ть))(?: этот инструмент| эту функцию| его| это)?"
)
_RU_WHEN = r",? (?:для|когда|если|чтобы|при|перед|после)"

RUSSIAN = Language(
    headings={
        DO_NOT_USE: rf"(?:когда )?не (?:следует |нужно |стоит )?(?:{_RU_USE}|подходит)(?:{_RU_WHEN})?",
        USE_FOR: any_of(
            rf"когда (?:следует |нужно |стоит )?{_RU_USE}",
            rf"(?:{_RU_USE}|подходит|полез(?:но|ен)){_RU_WHEN}",
            r"(?:сценарии|случаи|варианты) (?:использования|применения)",
        ),
        EXAMPLES: r"примеры?(?: использования| вызова| вызовов| \d+)?",
        ARGS: r"(?:входные |(?:не)?обязательные )?(?:параметры|аргументы)|параметр|аргумент",
        ATTRIBUTES: r"атрибуты|поля",
        SUMMARY: r"описание|назначение",
        REFERENCE: r"возвращает|возвращаемое значение|исключения|см\. также",
        REMARK: r"примечани[ея]|важно|внимание",
    },
    openings={
        DO_NOT_USE: r"(?:никогда )?не (?:следует |нужно |стоит )?"
        r"(?:использ(?:уй|уйте|овать)|вызыва(?:й|йте|ть)|подходит)\b",
        USE_FOR: rf"(?:{_RU_USE}(?: только)?|подходит|полез(?:но|ен)){_RU_WHEN}\b",
        EXAMPLES: r"примеры?(?: использования)? ?:",
    },
    redirections=(
        rf"(?:для|если|чтобы|вместо) (?!.*\bсначала\b).{{1,200}}? используй(?:те)? {TOOL_IN_CODE}",
        rf".{{0,200}}?\bиспользуй(?:те)? {TOOL_IN_CODE} вместо этого",
    ),
)

_UK_USE = r"використову(?:й|йте|вати)"

UKRAINIAN = Language(
    headings={
        DO_NOT_USE: rf"не {_UK_USE}(?: для|,? коли)?|коли не використовувати",
        USE_FOR: rf"{_UK_USE}(?: для|,? коли)|коли використовувати",
        EXAMPLES: r"приклади?(?: використання| \d+)?",
        ARGS: r"параметри|аргументи",
        ATTRIBUTES: r"атрибути",
        SUMMARY: r"опис",
        REFERENCE: r"повертає",
        REMARK: r"примітка",
    },
    openings={
        DO_NOT_USE: rf"не {_UK_USE}\b",
        USE_FOR: rf"{_UK_USE}(?: для|,? коли)\b",
        EXAMPLES: r"приклади? ?[:：]",
    },
)
