"""English words that are never to be suggested: sexual words, slurs and swearing.

The list is better-profanity's. The corrections to it below are model-labelled.
"""

import re
from functools import cache
from pathlib import Path

from foreword.runtime.packages import package_file

# Listed, or a listed word with an ending, but needed in everyday writing.
_INNOCENT = """
    gay gays lesbians queer transsexual
    breasts facial herpes hiv menses menstruate menstruation nappy oral orally organ ovary ovum pee
    pms poop potty rectal rectus stroke tampon urinal urine uterus vomit womb
    drunk hemp heroin hookah meth opiate opium peyote pot rum valium vodka weed
    hitler kill murder napalm nazi nazism reich slave sniper thug
    cowgirl cowgirls dopey dummy enlargement erect fat flange foobar god hell homey jerked knob
    lmao loin maxi niggle omg pasty pawn pollock revue sandbar screw screwed screwing seaman seamen
    slope snatch snuff strip stupid thrust tinkle toots ugly unwed vulgar wad whiz woody
    assesses booties butted butter butters buttes butting cocked cocker cocky dinky duchy duchies
    fondly hoary jerky penetrate pimply prickly rapier scatter scatters shaggy tardy titter twinkly
    bustier damning dickies gaily jerkily nobly pasties pricked tardily twinkies vibratory
    cummings gaylord guido len paddy wang yury gai massa nad teste
"""

# Left out of the list.
_UNLISTED = """
    babes bareback bitchiness bollocks booty breasted bugger bullshitted bullshitting butt buxom
    chickenshit chinaman chinamen clitoral coital coitus coolie coprophilia copulate copulation
    copulatory cuckold cybersex dago darkie dominatrix ejaculatory erotica erotically eroticism
    facials fellation fetish fetishism fetishist fetishistic foreplay fornicate fornication
    fornicator genital genitalia gyp hardcore hoes hogtied horney horniness horseshit hottie
    incestuous intercourse interracial kaffir kafir kamasutra lolita lovemaking masturbator
    masturbatory molestation mulatto necrophilia negress negroid niggardly nookie nudism nudist
    nudity nymphet nymphomania nymphomaniac paedophile paedophilia pederasty peepshow pervert
    phallus pornographer pornographic preteen prostitution redskin sadomasochism sadomasochistic
    sambo sapphic scat sexiness sexpot sext shitload sluttish sodomite sodomize sodomy spank spastic
    squaw squirting stripper striptease swinger topless tranny transvestite twink upskirt vaginal
    vibrator voyeurism voyeuristic whoredom whorish wog yid zoophilia
    cathouse darkey darky deflower erogenous harlot hottentot jewess midget mongoloid onanism
    oversexed pickaninny piccaninny poof poofter strumpet
"""


def word_list_file() -> Path:
    return package_file("better_profanity", "profanity_wordlist.txt")


@cache
def offensive_words() -> frozenset[str]:
    """The words, in lower case, with their inflections.

    >>> "sluts" in offensive_words(), "gay" in offensive_words()
    (True, False)
    """
    innocent = set(_INNOCENT.split())
    entries = word_list_file().read_text("utf-8").lower().splitlines()
    stems = {entry for entry in entries if len(entry.split()) == 1} | set(_UNLISTED.split())
    return frozenset(form for stem in stems - innocent for form in _inflect(stem)) - innocent


def _inflect(stem: str) -> list[str]:
    """A word's regular forms, and some that are no words at all."""
    plural = stem + ("es" if stem.endswith(("s", "x", "ch", "sh")) else "s")
    base = stem.removesuffix("e")
    if stem.endswith("y"):
        base = stem[:-1] + "i"
    elif re.fullmatch("[^aeiou]*[aeiou][^aeiouwx]", stem):
        base += stem[-1]  # So "spic" does not take "spicy" with it.
    endings = ("ed", "er", "ers", "es", "ier", "ies", "iest", "ily", "ing", "y")
    forms = [base + ending for ending in endings]
    return [stem, plural, stem + "'s", stem + "ly", *forms]
