"""Fixed items that put any model's log probabilities on one scale.

Each term is standardised by its mean and spread on these items, never on the user's rows. So a
row's score does not depend on the other rows, and one model's weights can serve another model.
"""

from .events import LmEvent, participant

# Model-written events: the verb, its agent, patient, instrument and location, and another noun.
_EVENTS = """
    iron       maid        shirt      steam      hotel      for     guest
    weld       mechanic    pipe       torch      workshop   during  shift
    translate  scholar     poem       dictionary library    for     publisher
    harvest    farmer      crop       tractor    field      before  winter
    bandage    medic       soldier    gauze      tent       after   battle
    mail       clerk       parcel     stamp      office     to      customer
    tickle     uncle       baby       feather    nursery    during  game
    demolish   crew        tower      dynamite   city       after   earthquake
    quote      journalist  minister   microphone article    from    speech
    smuggle    gang        weapon     boat       harbour    into    country
    polish     butler      trophy     cloth      pantry     for     ceremony
    donate     company     computer   cheque     school     to      charity
    escort     bodyguard   singer     limousine  hall       to      door
    simmer     cook        stew       pot        kitchen    for     hour
    audit      accountant  budget     calculator bank       during  year
    trap       poacher     rabbit     net        forest     at      night
"""
_ROLES = ("agent", "patient", "instrument", "location")


def anchor_events() -> list[LmEvent]:
    """Each verb with its own fillers and with those of two other verbs: good fits and bad."""
    rows = [line.split() for line in _EVENTS.strip().splitlines()]
    events = []
    for number, (verb, agent, patient, *_, preposition, _) in enumerate(rows):
        for shift in (0, 1, 5):
            _, *nouns, _, other = rows[(number + shift) % len(rows)]
            for role, noun in zip((*_ROLES, f"obl:{preposition}"), (*nouns, other), strict=True):
                given = {"patient": {"agent": agent}, "agent": {"patient": patient}}.get(role, {})
                candidate = participant(role, f"{noun}-n")
                others = tuple(participant(r, f"{word}-n") for r, word in given.items())
                events.append(LmEvent(f"{verb}-v", candidate, others))
    return events
