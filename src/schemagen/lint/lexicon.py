"""The English, and some Chinese, that the warning rules know."""

import re
from collections.abc import Collection
from functools import lru_cache

from schemagen._util.text import name_words, words

_SYNONYM_GROUPS = (
    "get fetch retrieve obtain load read return lookup show",
    "search find query",
    "create make new add",
    "delete remove erase destroy drop",
    "update modify edit change",
    "run execute exec",
    "write save store",
    "info information details detail data",
    "doc docs document documents",
    "id identifier",
)
SYNONYMS = {word: group.split()[0] for group in _SYNONYM_GROUPS for word in group.split()}
_CHINESE_GROUPS = ("查询 获取 查找 检索 查看 读取 搜索", "删除 移除", "创建 新建", "更新 修改", "信息 资料")
CHINESE_SYNONYMS = {word: group.split()[0] for group in _CHINESE_GROUPS for word in group.split()}

CHANGING_VERBS = frozenset(
    "append apply cancel charge clear commit create delete deploy destroy drop edit erase exec execute insert "
    "install kill modify move overwrite pay post publish purge push put remove rename reset revoke run save "
    "send terminate transfer truncate update upload wipe write".split()
)
VERBS = CHANGING_VERBS.union(
    (word for word, meaning in SYNONYMS.items() if meaning not in ("info", "doc", "id") and word != "new"),
    "abort accept acknowledge activate add adjust advance align allow alter amend animate announce answer "
    "appeal approve archive arrange ask assemble assert assess assign assume attach attempt audit authorise "
    "backup ban beautify begin bind blend blur book bookmark boost borrow bounce break bring broadcast browse "
    "build bump bundle burn buy cache call capture cast center centre check checkout choose chunk cite claim "
    "classify clean click clip clone close collapse collect combine compact compare compile complete compose "
    "compress compute conclude configure confine confirm connect consult consume continue control convert "
    "copy correct count crawl crop cut debug decide declare decline decode decompress decrease decrement "
    "decrypt deduct define del delay deliver deny deposit dequeue derive describe detach detect determine "
    "develop diagnose dial diff disable disconnect discover dismiss dispatch display distribute divide "
    "download draft drag drain draw drive dump duplicate echo eject email embed emit enable encode encrypt "
    "end enforce engage enhance enqueue enrich enroll ensure enter escape establish eval examine exchange "
    "exclude exit expand expire explain explore export expose extend extract favorite feed fill filter finish "
    "fit fix flag flatten flip flush focus fold follow force forecast forget fork format forward freeze "
    "gather gen give go grab grade grant greet grep guess halt hash hide highlight hold hover import improve "
    "include increase increment index infer inform ingest init inject inspect instruct interpret interrupt "
    "introspect invite invoke join jump keep kick land launch learn leave lend like link lint list listen "
    "lock log login logout look lower mark mask match measure meet mention merge mint mirror mix mock monitor "
    "mount multiply mute observe offer onboard open order override pack pad paint parse pass paste patch "
    "pause peek persist pick pin ping pipe place plan play plot poke poll pop predict prefetch prepare "
    "present press preview print probe proceed produce promote prompt propose protect provide provision prune "
    "pull purchase qualify quit raise rank react reason rebase reboot recall receive recommend reconcile "
    "record recover redact redeem redirect reduce refactor refer refine reflect refresh refund register "
    "reject relay release reload remember remind render renew rent reopen repair replace reply report request "
    "reschedule research reserve resize resolve respond restart restore resume retain retry reveal reverse "
    "revert review revise rewind roll rollback round say scaffold scale scan schedule score scrape screenshot "
    "scroll secure see seed seek select sell serve set settle setup share shift ship shorten shrink shuffle "
    "shut shutdown sign skip sleep slice smooth snapshot snooze solve sort spawn speak spell split stake star "
    "start stash stop stream strip submit subscribe substitute subtract suggest sum supply suspend swap sweep "
    "switch sync tag take talk tap teach tell test think throw tidy toggle touch trace track trade train "
    "transcribe transform transition transmit traverse treat trigger trim troubleshoot trust try tune turn "
    "tweet type undo unify unzip upgrade upscale upsert use vet view visit vote wait wake walk warn watch "
    "withdraw wrap yield zip zoom".split(),
)
EMPTY_VERBS = frozenset("deal do handle manage perform process take work".split())
EMPTY_NOUNS = frozenset(
    "action data file foo func function helper input it main misc my op operation operations ops something stuff thing "
    "things tool util utility utils".split()
)
RECORD_NOUNS = frozenset(
    "account booking comment contact customer document event folder invoice issue item note order payment product "
    "project record report request task ticket user".split()
)
"""Things that are read, made, changed and deleted, so that the noun alone does not say which."""
CONTRASTS = frozenset(
    "left right first last next previous all one single multiple oldest newest minimum maximum before after start "
    "end public private local remote sorted unsorted not no without".split()
)
GRAMMAR = frozenset(
    "a an the this that these of for to from by in on with and or is are be it its given specified provided s "
    "的 了 在 和 与 或 并 及 该".split()
)
FILLER = GRAMMAR | {"tool", "function", "parameter", "param", "argument", "value", "string"}
# Guidance that is made of these words alone would fit any tool.
_STOCK_WORDS = FILLER | frozenset(
    "about above all also alternative always an another any anything anytime applicable applies apply appropriate "
    "appropriately as ask asked at available avoid bar baz be being below best better call called calling can cannot "
    "case choice choose circumstance come coming common condition context correct currently depend described "
    "description desired different do doc docstring documentation doe doesn don else empty etc everything example "
    "exist explanatory feature fit foo functionality general generally good hand has have help helpful here i if "
    "inappropriate instead intended invoke ipsum irrelevant isn job just kind known later like limitation lorem make "
    "may me might more most n na necessary need needed never nil no non none normal not nothing null obvious "
    "one only operation option other otherwise own particular placeholder please possible prefer provide purpose "
    "related relevant request requested require required restriction right same scenario see seem self sense should "
    "situation so some something soon special specific stuff such suit suitable suited summary t task than them "
    "sure there they thing think time trivial unless unnecessary unrelated unsuitable usage use used useful user using "
    "usual various want wanted we what whatever when whenever where which will wish work would wrong yet you your "
    "aplica aplicável aucun aucune bedarf bei besoin cuando falls kein keine nada necesario necessário nenhum nicht "
    "ninguna ninguno não nécessaire nötig quando rien se sea si wenn zutreffend "
    "когда не необходимости нет нужно по при применимо немає không có khi cần 없 음 해 당 필 요 할 때 "
    "无 無 暂 不 适 適 用 需 要 时 時 使 此 本 工 具 必 按 其 他 な し 特 に 該 当 場 合".split()
)


def is_stock_phrase(text: str, own_names: Collection[str] = ()) -> bool:
    """Whether a text would fit any tool, as "Use when needed" and "N/A" do. Its tool's names count for nothing."""
    for name in filter(text.__contains__, own_names):
        text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w|\((?!\.\.\.))", " ", text)
    unnumbered = re.sub(r"(?m)^ *\d+[.)]", "", text)
    return all(word in _STOCK_WORDS or stem(word) in _STOCK_WORDS for word in words(unnumbered))


def is_verb(word: str) -> bool:
    """Whether a lower-case word is a known verb, perhaps after "un" or "re", or ends as verbs do."""
    if word in VERBS or word.removeprefix("un") in VERBS or word.removeprefix("re") in VERBS:
        return True
    return len(word) > 5 and word.endswith(("ize", "ise", "yze", "yse", "ify", "ate"))


def first_verb(name: str) -> str | None:
    """The verb of a tool's name, which may follow a prefix, as in `jira_get_issue`."""
    return next(filter(is_verb, name_words(name)), None)


def stem(word: str) -> str:
    """A word without its plural or third-person ending: "get" for "gets", and "entry" for "entries"."""
    if len(word) <= 3 or word.endswith("ss") or not word.endswith("s"):
        return word
    return re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|s$", "", re.sub("ies$", "y", word))


@lru_cache(maxsize=4096)
def meaning_of(word: str) -> str:
    """The one word that stands for a word, its other forms and its synonyms."""
    base = stem(word)
    return SYNONYMS.get(base, base)


def last_word(text: str) -> str:
    """The last word of a name or a phrase, which in English says what the thing is; empty if there is none."""
    return next(reversed(name_words(text)), "")


def content_words(text: str, skipped: frozenset[str] = FILLER) -> set[str]:
    """The meanings of a text's words."""
    return {meaning_of(word) for word in words(text) if word not in skipped}
