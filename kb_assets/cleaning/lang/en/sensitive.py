"""How helpdesks in English speak of the sensitive categories: the commonest ways only."""

from kb_assets.cleaning.lang.disease_codes import code_rules
from kb_assets.cleaning.lang.sensitive_rule import SOMEBODY, Rule, gap

_PERSON = rf"""(?:{SOMEBODY}|he|she|employee|worker|patient|student|pupil|customer|tenant|applicant|colleague
    |son|daughter|wife|husband|mother|father|kid|man|woman)"""
_IS_ONE = rf"""(?:{_PERSON}(?:,?[ ]who)?(?:[ ](?:is|was|has[ ]been|became|identifies[ ]as)|['’]s)
    |i[ ]am|i['’]?m|i[ ]was|for[ ]being|came[ ]out[ ]as)[ ]
    (?:(?:an?|not|now|also|still|openly|legally|off)[ ]){{0,2}}"""
_OWN = rf"(?:his|her|my|{_PERSON}['’]s)[ ]"
_HAS = rf"(?:{_PERSON}|i){gap(2)}(?:has|have|had|got|caught|needs|takes|take|having|is[ ]on|is[ ]in){gap(2)}"
_FIELD = r"""(?:field|column|option|filter|label|category|dataset|report)[ :]{1,2}['"]?"""
_AS_A_FIELD = r"""['"]?[ ](?:field|column|option|filter|checkbox
    |data[ ]?set|data|research|awareness|app|tests?|kits?)"""
# This spares a button's caption ("I am disabled") and a figure of speech ("I am not blind").
_DENIED_OR_QUOTED = r"""(?:['"]|guess[ ]|maybe[ ])i(?:[ ]am|['’]m)[ ] | i(?:[ ]am|['’]m)[ ]not[ ]"""

RULES = (
    *code_rules("icd", "diagnosis|diagnosed|patient|sick|medical", "version|press|key|cell|error|model"),
    Rule(
        "health",
        """diabetes diabetic cancer tumor tumour leukemia leukaemia hiv hepatitis tuberculosis pneumonia asthma
        epilepsy hypertension arthritis dementia alzheimer parkinson schizophrenia bipolar_disorder autism
        autistic adhd ptsd dyslexia dyslexic pregnant pregnancy miscarriage chemotherapy chemo dialysis
        heart_attack multiple_sclerosis wheelchair hospitalized hospitalised migraine panic_attack *ectomy""",
        not_before=_FIELD,
        not_after=_AS_A_FIELD,
        misspelt=True,
    ),
    Rule(
        "health",
        """depression anxiety covid flu surgery disability allergy disease illness disorder medication insulin
        antidepressant sertraline prozac metformin therapy seizure injury concussion biopsy fever rehab
        sick_leave medical_leave maternity_leave blood_test blood_pressure mental_health a_stroke""",
        before=rf"{_HAS}|{_OWN}(?:\w+[ ])?|(?:suffer\w+|recovering|treated|positive|sick|leave|off){gap(2)}",
    ),
    Rule(
        "health",
        "sick ill blind deaf disabled allergic depressed injured diagnosed",
        before=_IS_ONE,
        not_before=_DENIED_OR_QUOTED,
        not_after="[ ]of",
    ),
    Rule(
        "health",
        "broke broken fractured sprained",
        after=r"[ ](?:(?:his|her|my)[ ])?(?:leg|wrist|ankle|hip|rib)s?",
    ),
    Rule(
        "race",
        "black white asian hispanic latin@ african_american caucasian indigenous native_american mixed_race",
        before=rf"{_IS_ONE}|(?:race|ethnicity)(?:[ ]?[:=][ ]?|[ ](?:is|as|to)[ ])",
        not_before=_DENIED_OR_QUOTED,
    ),
    Rule(
        "religion",
        "muslim jewish christian catholic protestant hindu buddhist sikh atheist mormon jehovah evangelical",
        before=rf"{_IS_ONE}|(?:religion|devout|practi[cs]ing){gap(2)}",
    ),
    Rule("religion", "religion faith church mosque synagogue religious", before=_OWN),
    Rule("politics", "democrat republican socialist communist conservative liberal tory", before=_IS_ONE),
    Rule(
        "politics",
        "voted votes member supports",
        after=rf"{gap(3)}(?:labour|democrat|republican|tory|trump)s?",
    ),
    Rule(
        "union",
        "union_member union_membership union_rep union_representative union_dues shop_steward joined_the_union",
        before=rf"{_OWN}|{_PERSON}{gap(3)}",
    ),
    Rule("sex_life", "gay lesbian bisexual homosexual transgender sexually_active", not_before=_FIELD),
    Rule("sex_life", "trans queer sex_life sexual_orientation", before=rf"{_IS_ONE}|{_OWN}"),
    Rule("genetic", "brca", after=r"\d?"),
    Rule("genetic", "dna genetic genome paternity_test karyotype", before=rf"{_OWN}|{_HAS}"),
    Rule("biometric", "fingerprint biometric face_scan iris_scan retina_scan voiceprint", before=_OWN),
)
