"""English as people write it when they ask for help. The lists mirror the Portuguese ones."""

PLEAS = r"""
    (?:(?:can|could) (?:you|someone|anyone|somebody) )(?:please )?(?:help|advise|take a look)(?: (?:me|us))?
    please(?: (?:help|advise)(?: (?:me|us))?)?(?! wait)|(?:i|we) (?:really )?need (?:some |your )?help
    as soon as possible|asap|(?:this|it) is (?:very |really )?urgent|for the love of god|oh my god|omg
    sorry (?:to bother you|for the (?:trouble|delay))|any help (?:is|would be) (?:much |greatly )?appreciated
"""
THANKS = "(?:many )?(?:thanks|thank you)(?: (?:a lot|so much|very much|in advance))?|(?:best|kind) regards"
CHATTER = """
    urgent(?:ly)?|help|sorry|any ideas?|happy (?:new year|holidays|monday|friday)|how (?:is|was) your (?:day|weekend)
    (?:i )?hope [a-z' ]{0,40}(?:well|(?:good|great|nice) (?:day|week|weekend))|i have a (?:quick )?question
"""
INTRODUCTIONS = "this is|my name is|i am|i'm"
FILLER_WORDS = """
    me us my someone anyone somebody guys folks team support everyone all so very really just here again now today
    need needed want can could some but yes much
"""
VAGUE_WORDS = """
    not no nothing t doesn does don do isn didn did won cannot problem problems issue issues error errors bug
    trouble question work works working worked broken wrong went fails failed testing something thing system
    got get getting having happened still see attached what fix
"""
DESK_WORDS = "test ticket screenshot"
NEGATIONS = "not t cannot"
MENTIONED_AFTER = "a an the of as says say saying shows sends message text word button field status not"
MENTIONED_BEFORE = "message messages email page screen button banner template"
ATTACHMENT_NOTES = """
    (?:media|image|audio|video|sticker|document|gif) omitted|this message was (?:deleted|edited)
"""
LOG_WORDS = "info warn debug trace fatal critical notice alert server system"
BEFORE_A_TICKET = "see like as of"

SHORTHAND = "u=you ur=your pls=please plz=please thx=thanks cuz=because b4=before w/=with dunno=do_not_know"

SOUNDS = """
    [ae](?=n(?:t|ce|cy)) a e
    [ai](?=ble) a i
    ie|ei ie ei
    ph|f ph f
    [sc](?=[eiy]) s c
"""
VOWELS = "[aeiou] a e i o u"
INFLECTIONS = "s|ed|ing|ers?|able|ly - e"
