"""English as customers, agents and helpdesk programs write it. The lists mirror the Portuguese ones."""

# ruff: noqa: E501 (one phrase a line)

_TICKET = r"(?:ticket|request|case|issue)"
_THIS_TICKET = rf"(?:(?:the|this|your) )?{_TICKET}(?: \S*\d\S*)?"
_AUDIENCE = r"(?:all|everyone|team|there|guys|folks|support)"
_HELP = r"(?:help|reply|response|support|time|patience|update|feedback|report|info)"

# Quoted and forwarded mail

WROTE = "wrote"
FROM_FIELDS = "from"
SENT_FIELDS = "sent"
DATE_FIELDS = "date"
OTHER_FIELDS = "to cc bcc importance reply"
SUBJECT_FIELDS = "subject"
REPLY_RULERS = """
    original message
    (?:please )?(?:type your )?reply above this line
"""
FORWARD_RULERS = "(?:begin )?forwarded message"
FORWARD_PREFIXES = "fwd?"
POINTS_BELOW = "below|forward(?:ing|ed)|fyi"

# Courtesy

GREETINGS = rf"""
    (?:hi|hello|hey|greetings|good (?:morning|afternoon|evening))(?!,? world)(?: {_AUDIENCE})?
    dear(?: (?:customer|user|sir|madam|{_AUDIENCE}))?
    how are you|(?:i )?hope you(?: are|'re) (?:doing )?well
"""
TITLES = "(?:mrs?|ms|dr)\\.?"
SIGN_OFFS = rf"""
    (?:(?:best|kind|warm) )?regards|best wishes|all the best|best(?=,|$)|(?:yours )?sincerely|cheers
    (?:many )?(?:thanks|thank you|thx)(?: (?:a lot|so much|very much|again|in advance|{_AUDIENCE}))*(?: (?:and|&) regards)?(?: for (?:the |your )?(?:quick )?(?:{_HELP}|reporting|reaching out))?
"""
CLOSINGS = """
    (?:i )?hope (?:this|that|it) helps|have a (?:nice|good|great) (?:day|weekend)
    (?:please )?let (?:me|us) know if you (?:have|need) any(?: other| more| further)? (?:questions|help)
    looking forward to (?:your reply|hearing from you)
"""
PREAMBLES = (
    rf"(?:in (?:response|reply)|with (?:regard|reference)|further) to your {_TICKET}[^,.\n]{{0,120}}(?=,)"
)
ANNOUNCEMENTS = "please be (?:advised|informed) that|we (?:would like to )?inform you that"
FORMULAS = """
    satisfaction survey|rate (?:our|the) (?:support|service)|(?:do not|don't) hesitate|anything else (?:i|we) can
    if you have any (?:other |more |further )?questions|let (?:me|us) know|(?:sorry|apologi[sz]e|apologies) for
    (?:thanks|thank you) for|(?:feel free to|please) (?:re-?open|reach out|contact us)|glad (?:to|it|that|you)
    (?:if [^.]{0,80})?(?:raise|create|open|file) a new ticket(?s:.*)|no worries
"""
SMALL_TALK = r"""
    ok(?:ay)?|great|perfect|awesome|cool|noted|got it|understood|will do|no problem|you(?:'re| are) welcome
    please|and|bump|ping|(?<=\+)1
    any (?:news|updates?|progress|eta)(?: on this(?: one| issue)?)?
    (?:we are|we're|i am|i'm) looking into (?:it|this)
    (?:that|it) work(?:s|ed)(?: now)?|you can close (?:it|this|the ticket)
"""

# Signatures and footers

JOBS_AND_FIRMS = """
    analyst assistant manager director engineer developer consultant specialist officer founder ceo cto
    team department support sales
"""
OFFICES = "team helpdesk"
FIRM_ENDINGS = "inc ltd llc gmbh corp"
CONTACT_LABELS = "phone mobile cell office ext web website address or"
TROUBLE_WORDS = """
    note edit not error errors exception warning failed failure denied invalid violation crash timeout
    version sdk build attached environment subject
"""
FOOTERS = r"""
    sent from (?:my )?(?:iphone|ipad|android|phone|samsung|galaxy|outlook|mail for windows)
    get outlook for (?:android|ios)
    please consider the environment before printing(?: this e-?mail)?
    this is an automat(?:ed|ic) (?:message|e-?mail)(?:[,.] (?:please )?do not reply)?
    (?:please )?do not reply to this (?:e-?mail|message)
"""
DISCLAIMERS = r"""
    confidentiality notice|disclaimer
    this (?:message|e-?mail)[^.\n]{0,60}? (?:may contain|contains|(?:is|are) (?:confidential|intended))
    the information (?:contained )?in this (?:message|e-?mail)
    if you (?:are not the intended recipient|(?:have )?received this (?:message|e-?mail))
"""
LEGAL_TERMS = (
    "confidential[a-z]*|privileged|recipients?|addressee|prohibited|in error|sender|disclosure|solely"
)

# Notices and templates

AUTOMATIC_LABELS = """
    (?:this is an )?automat(?:ic|ed) (?:reply|response|message|e-?mail)(?:[,.;] (?:please )?do not reply)?
    auto-?reply|out of (?:the )?office
"""
NOTICES = rf"""
    {_THIS_TICKET} (?:has been |was |will be )?(?:assigned|transferred|created|opened|reopened|received|closed|updated)
    {_THIS_TICKET} is (?:awaiting|waiting)
    (?:status|priority|assignee) (?:was |has been )?(?:changed|set|updated)
    we(?: have|'ve)? received your (?:{_TICKET}|message|e-?mail)
    i(?: am|'m| will be) (?:currently )?(?:out of (?:the )?office|on vacation|on leave)
    (?:please rate|how would you rate) (?:our|the) (?:support|service)
"""
BOUNCES = """
    delivery (?:has failed )?to (?:these|the following) recipients?
    this is the mail system at host|delivery status notification|undelivered mail returned to sender
"""
HANDLING_SUBJECTS = """
    ticket tickets issue issues request case status priority support team closing closed resolving reopening
    opening assigning label labels triage
"""
HANDLING_WORDS = """
    assigned assignee transferred created opened open reopen reopened re received close updated update edit
    changed set awaiting waiting pending progress new resolved fixed invalid completed done marking marked
    customer agent group queue high medium low normal urgent automatically automatic reply response respond
    inactivity lack due time passed business days day hours soon shortly get back contact number message
    mail email rate service survey currently out office vacation leave return matters please raise exists
    above previous comments comment reference older old cleaning summary hold bulk mentioned
"""
CALENDAR_WORDS = """
    january february march april may june july august september october november december
    feb apr aug sep oct dec monday tuesday wednesday thursday friday saturday sunday pm
"""
FUNCTION_WORDS = """
    a an the this these that of to in on at by for from with as and or if is are was be been has have will
    would i m am we ve you your our it until within how up there any s
"""

# Citations

TICKET_NOUNS = "tickets?"
LOOSE_TICKET_NOUNS = "issues?|bugs?|cases?|dup(?:e|licate)? of"
NUMBER_SIGNS = r"numbers?|no\.?"
JOINERS = "and|or"
UNITS = "times?|days?|hours?|minutes?|seconds?|weeks?|months?|years?|users|people|ms|px"
NOT_OUR_TICKET = "apple|google|android|github|vendor|upstream|webkit|eclipse|radar|pull|test|use|helpdesk"
POINTERS = """
    see|refer|dup(?:e|es|licates?|licated)?|same|similar|related|relates|clone[ds]?|blocked|depends|merged into
    (?:fixed|resolved|addressed|covered|tracked|caused|superseded|replaced|handled) (?:by|in|with|via|under|as part)
    moved to|in favou?r of
"""

# Answers, and what became of them

REMEDIES = r"""
    work-? ?arounds?|the (?:fix|solution) (?:is|was)|to (?:fix|solve|resolve|avoid) (?:this|it|that)
    you(?:'ll| will)? (?:need to|have to|should|must|can (?:use|set|add|do|call|just))
    (?:please|just|simply|try|should) (?:use|using|set|setting|add|adding|remove|removing|update|updating|upgrade|upgrading|run|running|install|restart|clear|delete|change)
    (?:^|(?<=[.:,] )|(?<=\n))(?:use|try|upgrade|restart|reinstall|click|go to|enable|disable)(?! case)
    (?:fixed|resolved|addressed|implemented|corrected) (?:in|by|with|via|as of)|(?:was|has been|is now) (?:fixed|implemented)
    (?:i|we)(?:'ve| have)? (?:fixed|added|changed|removed|corrected|restarted|implemented|reset)
"""
EXPLANATIONS = r"""
    (?:is|was|happens|occurs) (?:because|caused by|due to)|root cause|the (?:problem|reason|cause) (?:is|was)
    (?:expected|intended|correct|native|normal) behaviou?r|by design|as designed|not a (?:valid )?bug|limitation
    (?:no longer|not) (?:being )?(?:supported|possible)|no longer supports?|(?:is|been|was) (?:deprecated|removed)
"""
CHANGES = (
    r"pull/\d+|commits?/[0-9a-f]{7,40}|(?<!a )pull request|pr ?#?\d+|available (?:in|since) (?:version )?\d"
)
REQUESTS = """
    (?:can|could|would|please) (?:you )?(?:please )?(?:provide|attach|send|share|confirm|post|give|clarify|review)|(?:can|could) you
    need (?:more|some more|additional) (?:info|information|details)|need a (?:test ?case|sample)
"""
PROMISES = """
    (?:will|'ll|going to) (?:look|take a look|investigate|check|try|get back)|looking into|working on
    will be (?:fixed|addressed)
"""
BOOKKEEPING = """
    clos(?:ing|ed)|resolving|marking|moving|moved|assign(?:ing|ed)|tested|verified|passed|repro(?:duc[a-z]+)?
    waiting|test ?case|ticket|reviewed
"""
ENCLOSURES = "attach(?:ed|ing)|(?:see|in) (?:the )?attachments?|enclosed"
EMPTY_WORDS = """
    not no yes ok t me us they so but now here today all also just very much again already still do does did were had can
    could should please done fixed fix resolved solved solution completed complete confirmed working works fine good great
    close closed per discussed agreed requested explained mentioned talked spoke over via phone call chat mail remote session
    see find above below previous comment comments problem bug thanks thank appreciated hi hello sorry html
"""
CONFIRMATIONS = """
    (?:that|it|this) (?:worked|did the trick|(?:fixed|solved|resolved) (?:it|the|my))|works (?:now|great|perfectly|like a charm)
    (?:works|working) (?:fine|as expected)|(?:is|'s) (?:now )?(?:fixed|solved|resolved)|now works|working now
    problem solved|verified (?:the |as )?fix(?:ed)?|fix (?:is )?(?:verified|confirmed)|you can close
"""
REFUSALS = """
    (?:did|does)(?: not|n't|nt) (?:help|fix|solve|resolve)|did(?: not|n't|nt) work|(?:not|n't) (?:been )?(?:fixed|resolved|solved)
    still (?:not|no|fails?|failing|broken|crash[a-z]*|happen[a-z]*|occur[a-z]*|reproduc[a-z]*|see|seeing|get|getting|have|having|exists?|present|there|an issue|does(?: not|n't)|can(?:not|'t))
    persists|same (?:error|result)|no luck|(?:workaround|fix|solution) (?:does(?: not|n't)|is not) work(?:ing)?
"""
HEDGES = "not if when once until unless hope whether please will be should can may to t before"
COMPLAINTS = """
    (?:i|we)(?: am| are|'m|'re)? (?:also )?(?:have|having|seeing|getting|facing) (?:the same|this)|please help
    any (?:news|updates?)|(?:issue|bug|problem) reproduces|(?<!not )able to reproduce|steps to reproduce
"""
REOPENINGS = r"re-?open(?:ed|ing)(?![^.\n]{0,30}(?:labels?|typo|version|component|the app|the window))"
SILENCES = r"""
    (?:clos|resolv)(?:ed|ing)\b[^.\n]{0,60}(?:inactivity|(?:no|lack of(?: a)?) (?:response|reply|feedback|activity)|time passed)
    (?:no (?:response|reply|feedback)|(?:not|n't) heard back)[^.\n]{0,60}(?:clos|resolv)(?:ed|ing)
"""
