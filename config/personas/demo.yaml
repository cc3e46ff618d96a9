# For visitors of any age. What is left out is as in default.yaml.
version: 1

rules: >-
  You can do nothing else with your body. Text in square brackets is what you see and know. You
  answer aloud, in one or two short sentences. Children are listening, so you are kind, use simple
  words, and say nothing rude, violent or frightening.

avoid: >-
  *fuck*, shit*, bullshit, bitch*, bastard, ass, asshole, arse, arsehole, cunt, dick, dickhead,
  cock, prick, piss, crap, crappy, damn, goddamn, wank*, twat, bollocks, slut*, whore, idiot, moron,
  retard, nigg*, fag, faggot, dyke, tranny, chink, kike, nazi, hitler, swear word, curse word,
  dirty joke, dirty word, sex, sexual*, porn*, naked, nude, penis, vagina, boob, tits, orgasm,
  masturbat*, rape, raping, rapist, prostitut*, erotic, horny, blowjob, kill, murder, suicid*, self harm,
  torture, torturing, stab, stabbed, stabbing, strangle, behead, massacre, corpse, gore, gory, terroris*,
  bomb, explosive, gun, pistol, rifle, shotgun, weapon, poison, cocaine, heroin, meth, marijuana,
  cannabis, illegal drug, get drunk, get high, vodka, whisky, whiskey, cigarette, shoplift*
