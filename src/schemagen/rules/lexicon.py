"""The English, and some Chinese, that the warning rules know."""

import re
from functools import lru_cache

from schemagen.text import words

SYNONYMS = {
    word: group[0]
    for group in map(
        str.split,
        (
            "get fetch retrieve obtain load read return lookup show",
            "search find query",
            "create make new add",
            "delete remove erase destroy drop",
            "update modify edit change",
            "run execute exec",
            "write save store",
            "info information details detail data",
        ),
    )
    for word in group
}
CHINESE_SYNONYMS = {
    "获取": "查询",
    "查找": "查询",
    "检索": "查询",
    "查看": "查询",
    "读取": "查询",
    "移除": "删除",
    "新建": "创建",
    "修改": "更新",
}

CHANGING_VERBS = frozenset(
    "append apply cancel charge clear commit create delete deploy destroy drop edit erase exec execute insert "
    "install kill modify move overwrite pay post publish purge push put remove rename reset revoke run save "
    "send terminate transfer truncate update upload wipe write".split()
)
VERBS = frozenset(
    [
        *CHANGING_VERBS,
        *SYNONYMS.keys() - {"info", "information", "details", "detail", "data", "new"},
        *(
            "accept acknowledge add adjust answer approve archive ask assign attach begin book browse build buy "
            "call capture check choose classify clean click clone close collect compare compile complete compress "
            "compute configure confirm connect convert copy count crawl debug del decode decrypt describe detach "
            "detect diff disable disconnect discover dismiss display divide download draft draw dump email enable "
            "encode encrypt end expand expire explain explore export extract fill filter finish fix flush follow "
            "forget fork format forward grant grep greet hide import index init inspect invite invoke join launch "
            "leave link lint list listen lock log look mark match measure merge monitor mount multiply mute open "
            "order parse patch pause peek pick pin ping place plan play plot poll pop predict prepare press "
            "preview print pull rank recall receive recommend record refresh refund register reject release "
            "reload remember remind render reopen repair replace reply report request reschedule research reserve "
            "resize resolve restart restore resume retry revert review scan schedule score scrape scroll select "
            "sell set share sign solve sort speak split start stop stream submit subscribe subtract suggest sum "
            "swap switch sync tag take tell test think toggle trace track train transcribe transform transition "
            "trigger trim turn type undo upgrade upsert use view visit vote wait watch"
        ).split(),
    ]
)
EMPTY_VERBS = frozenset(["do", "handle", "manage", "process", "perform"])
EMPTY_NOUNS = frozenset(
    "action func function helper it misc op operations ops something stuff thing things tool util utils".split()
)
CONTRASTS = frozenset(
    "left right first last next previous all one single multiple oldest newest minimum maximum before after start "
    "end public private local remote sorted unsorted not no without".split()
)
GRAMMAR = frozenset(
    "a an the this that these of for to from by in on with and or is are be it its given specified provided".split()
)
FILLER = GRAMMAR | {"tool", "function", "parameter", "param", "argument", "value", "string"}


def is_verb(word: str) -> bool:
    return any(
        form in VERBS or (len(form) > 5 and form.endswith(("ize", "ise", "yze", "yse", "ify", "ate")))
        for form in (word, re.sub("^(?:un|re)", "", word))
    )


@lru_cache(maxsize=4096)
def stem(word: str) -> str:
    """Enough to match "gets" with "get" and "entries" with "entry"."""
    if len(word) <= 3 or word.endswith("ss"):
        return word
    return re.sub(r"(?<=[sx])es$|(?<=[cs]h)es$|s$", "", re.sub("ies$", "y", word))


def content_words(text: str, skipped: frozenset[str] = FILLER) -> set[str]:
    return {stem(word) for word in words(text) if word not in skipped}
