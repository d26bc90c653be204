"""Chinese, Japanese and Korean. The last two put the verb at the end of a sentence."""

from schemagen.docstrings.languages import TOOL_IN_CODE, Language, any_of
from schemagen.docstrings.roles import ATTRIBUTES, REFERENCE, REMARK
from schemagen.model import ARGS, DO_NOT_USE, EXAMPLES, SUMMARY, USE_FOR

CHINESE = Language(
    headings={
        DO_NOT_USE: r"不要用于|不适用(?:于|场景|情况)?|何时不(?:要)?(?:使)?用|(?:不要|请勿|禁止)使用",
        USE_FOR: r"适用(?:场景|于|情况)|使用场景|何时使用|用于",
        EXAMPLES: r"(?:使用|调用)?(?:示例|例子) ?\d*",
        ARGS: r"参数(?:说明)?",
        ATTRIBUTES: r"属性",
        SUMMARY: r"功能|描述",
        REFERENCE: r"返回值?|异常",
        REMARK: r"注意",
    },
    openings={
        DO_NOT_USE: r"不要用于|不适用|何时不用|(?:不要|请勿|禁止)(?:使用|调用)",
        USE_FOR: any_of(
            r"适用(?:场景|于)|何时使用|用于|当(?=.{1,200}?时[,，]?\s*(?:请|应|可以?)?(?:调|使用))",
            r"[在当](?=.{1,200}?[前后时][^不勿]{0,8}?(?:调用|使用)[此本该]工具)",
        ),
        EXAMPLES: r"(?:示例|例子) ?[:：]",
    },
)

_JA_CASE = r"(?:場合|とき|時|場面|ケース|タイミング|状況|際)"
_JA_THIS = r"(?:(?:この|本)(?:ツール|関数)[をは])?"
_JA_DO_NOT_USE = (
    r"(?:(?:使用|利用)(?:しない|しません|すべきでは?ない|してはいけ(?:ない|ません)|禁止)"
    r"|使わない|使いません|使うべきでは?ない|呼び出さない)"
)

JAPANESE = Language(
    headings={
        DO_NOT_USE: rf"{_JA_THIS}{_JA_DO_NOT_USE}(?:{_JA_CASE}|でください|こと)?|対象外|非推奨の用途",
        USE_FOR: any_of(
            rf"{_JA_THIS}(?:(?:使用|利用)(?:する|すべき)?|使う(?:べき)?){_JA_CASE}",
            r"いつ(?:使う|使用する)か?|(?:主な)?用途|使いどころ|使い所|ユースケース|(?:使用|利用)シーン",
        ),
        EXAMPLES: r"(?:使用|利用|実行|呼び出し|入力)?例 ?\d*",
        ARGS: r"(?:入力|必須|任意)?(?:引数|パラメーター?)(?:一覧)?",
        ATTRIBUTES: r"フィールド",
        SUMMARY: r"概要|説明|目的",
        REFERENCE: r"戻り値|返り値|返却値|例外",
        REMARK: r"注意(?:事項|点)|備考|補足",
    },
    openings={
        DO_NOT_USE: rf"(?=.{{1,200}}?(?:[にで]|{_JA_CASE})[はも]、?{_JA_THIS}{_JA_DO_NOT_USE})",
        USE_FOR: rf"(?=.{{1,200}}?(?:{_JA_CASE}|ため|の)(?:には?|は)、?{_JA_THIS}"
        r"(?:(?:使用|利用)(?:します|する|して(?!は)|でき(?:ます|る)|[。.]?$)|使(?:います|う|って(?!は))|呼び出(?:します|す|して)|便利))",
        EXAMPLES: r"(?:使用)?例 ?[:：]",
    },
    redirections=(rf"(?!.*(?:先に|まず|事前に)).{{0,200}}?(?:は|代わりに)、? ?{TOOL_IN_CODE} ?を(?:使|利用)",),
)

_KO_CASE = r"(?:경우|때|시점|시기|상황)"
_KO_THIS = r"(?:이 (?:도구|툴|함수)[를을은는] )?"

KOREAN = Language(
    headings={
        DO_NOT_USE: rf"{_KO_THIS}사용하(?:지 (?:말아야 [할하]는?|않[는을]|말)|면 안 ?[되될]는?) ?(?:{_KO_CASE}|것)"
        r"|사용하지 마(?:세요|십시오)|사용 ?금지",
        USE_FOR: rf"{_KO_THIS}사용(?:해야 [할하]는?|하는|할)? ?{_KO_CASE}|사용 ?사례|용도|언제 사용\w*",
        EXAMPLES: r"(?:사용 ?|호출 ?)?(?:예시|예제|예) ?\d*",
        ARGS: r"(?:입력 ?|필수 ?|선택 ?)?(?:매개 ?변수|파라미터|인자|인수)",
        ATTRIBUTES: r"속성|필드",
        SUMMARY: r"설명|개요|요약|목적",
        REFERENCE: r"반환(?: ?값)?|리턴(?: ?값)?|예외",
        REMARK: r"참고|주의(?: ?사항)?|중요",
    },
    openings={
        DO_NOT_USE: r"(?=.{1,200}?(?:사용|호출)하(?:지 (?:마|말|않습|않는다)|면 안))",
        USE_FOR: rf"(?=.{{1,200}}?(?:때|경우|데|위해|려면)(?:에는?|는|만)?,? {_KO_THIS}"
        r"(?:사용|호출|유용)(?!하지|하면 안| ?금지))",
        EXAMPLES: r"(?:예시|예제|예) ?[:：]",
    },
    redirections=(rf"(?!.*먼저).{{0,200}}?(?:면|는|대신),? {TOOL_IN_CODE} ?[를을] 사용",),
)
