"""The verbs that the rules know, as patterns. What any other means is for the model to say."""


def _forms(verbs: str) -> str:
    """The imperative and the gerund."""
    each = (rf"{verb}|{verb.removesuffix('e')}{verb[-1]}?ing" for verb in verbs.split())
    return rf"(?:{'|'.join(each)})\b"


GOING = (
    r"(?<!the )"
    + _forms(
        "go walk move head run proceed continue advance follow step travel come navigate teleport"
        " approach drive enter reach cross return pass traverse strafe sidestep"
    )
    + (
        r"|(?:take|bring|get|lead|guide|carry) (?:me|us)\b|(?:get|back) (?:up|to|through)\b"
        r"|(?:carry|keep) (?:straight|on)\b|make (?:your|our) way\b"
        r"|take (?=\S+ (?:\w+ )?(?:step|pace))|take (?=the (?:\w+ )?(?:corridor|hall|passage|path))"
    )
)
TURNING = _forms("turn rotate spin face pivot swivel twist swing veer orient yaw")
TILTING = _forms("tilt roll flip pitch bank tip lean invert point aim")
TAKING = _forms("take grab pick lift fetch hold grasp select")
PUTTING = _forms("put place set stack drop lay add pile build arrange position cover release")
SCALING = _forms("scale rescale resize enlarge shrink grow halve magnify expand double triple")
FINDING = rf"{_forms('find locate')}|(?:search|look) for\b"

SIDE_TURN = (
    r"(?:(?:take|taking|hang|make|do) |^(?:there |then )?(?=\w+ (?:\w+ )?\w+(?: turn)?$))"
    r"(?:an?|the|another) (?:\w+ ){0,3}?(?:left|right)\b(?! one| wing| side)"
)
RESIZING = (
    rf"{SCALING}|(?:bigg|larg|small|tini)er\b|as (?:big|large|small)\b|sized?\b|scaled\b"
    r"|blow (?:\w+ ){0,2}up\b|quadruple\b"
)
PARTS = r"nose|tail|wings?|wingtip|belly|underside|cockpit|fin|roof"
