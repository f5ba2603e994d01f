import unicodedata

import pytest

from byname.errors import BynameError
from byname.names import parse_name
from byname.names.normalize import MAX_NAME_LENGTH


def pieces(text, **options):
    return " ".join(f"{piece.text}:{piece.role}" for piece in parse_name(text, **options).pieces)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("de Mesnil", "demesnil:surname mesnil:stem"),
        ("Van Edward Carlson", "van:given edward:given carlson:surname"),
        ("Ma, Thomas", "thomas:given ma:surname"),
        ("Mr Hale", "hale:surname"),
        ("Pablo Ruiz Soto", "pablo:given ruiz:surname soto:surname"),
        ("Сидорова Анна Петровна", "anna:given sidorova:surname petrovna:patronymic"),
        ("Anna Müller geb. Schmidt", "anna:given muller:surname schmidt:birth"),
        ("VERA, ELIZABETH", "elizabeth:given vera:surname"),
        ("Captain Don Whitford", "don:given whitford:surname"),
        ("Ivan /Sidorov Petrovich/", "ivan:given sidorov:surname petrovich:patronymic"),
        ("Müller geb. Schmidt, Anna", "anna:given muller:surname schmidt:birth"),
        ("King, Earl", "earl:given king:surname"),
        ("Smith, John M. D.", "john:given m:given d:given smith:surname"),
        ("John Smith, M. D.", "john:given smith:surname"),
        ("John Smith, farmer", "john:given smith:surname"),
        ("John Smith (1820-1890)", "john:given smith:surname"),
        ("John Smith (deceased)", "john:given smith:surname"),
        ("(unknown) Parker", "parker:surname"),
        ("Mary [illegible]", "mary:given"),
        ("Tom (Sir; of Sayle) /Hale/", "tom:given hale:surname sayle:byname"),
        ("Edwin (King of Mercia) //", "edwin:given mercia:byname"),
        ("Edwin (the Black) /Hale/", "edwin:given hale:surname black:byname"),
        ("Henry II, King of England", "henry:given england:byname"),
        ("Harald 'Fair Hair' //", "harald:given fair:nickname hair:nickname"),
        ("<b>Mu&ntilde;oz</b>, Ana", "ana:given munoz:surname"),
        ("Vanden___, Jan", "jan:given vanden___:surname"),
        ("Max Born", "max:given born:surname"),
        ("Mary Ann", "mary:given ann:given"),
        ("John Smith of Boston", "john:given smith:surname boston:byname"),
        ("Nguyen Van An", "van:given an:given nguyen:surname"),
        ("Rich:d Tho[mas] B[?]rnes", "richd:given thomas:given b_rnes:surname"),
        ("Eliz.th. Sm...th", "elizth:given sm*th:surname"),
        ("Σταύρος Λάμπρου", "stauros:given stavros:reading lamprou:surname"),
        ("Григорій Бойко", "grigorii:given hryhorii:reading boiko:surname"),
    ],
)
def test_gives_each_piece_its_role(text, expected):
    assert pieces(text) == expected


@pytest.mark.parametrize("case", [str.lower, str.upper, str.title])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wm Weddel", "wm:given weddel:surname"),
        ("abe lincon", "abe:given lincon:surname"),
        ("peggy barns", "peggy:given barns:surname"),
        ("al smith", "al:given smith:surname"),
        ("mary e smith", "mary:given e:given smith:surname"),
        ("john d smith", "john:given d:given smith:surname"),
        ("john o brien", "john:given obrien:surname"),
        ("john van dyke", "john:given vandyke:surname dyke:stem"),
        ("smith mary e", "mary:given e:given smith:surname"),
        ("peggy", "peggy:given"),
        ("barnes", "barnes:surname"),
    ],
)
def test_reads_a_query_in_any_letter_case(text, expected, case):
    assert pieces(case(text)) == expected


@pytest.mark.parametrize("case", [str.upper, str.title])
@pytest.mark.parametrize(
    ("field", "names"),
    [
        ("surname", "King Major Bishop Priest Senior Van Le Do O Nan Na Null Baby Child Nee Lord"),
        ("given", "Earl Prince Major Dean Don Van Nan Na Al Ben Della Junior Vi V I D O Y"),
    ],
)
def test_real_names_survive_in_their_field(field, names, case):
    for name in names.split():
        assert pieces(case(name), field=field) == f"{name.lower()}:{field}"


@pytest.mark.parametrize(
    ("text", "field", "expected"),
    [
        ("J R", "given", "j:given r:given"),
        ("S R", "given", "s:given r:given"),
        ("J.H.", "given", "j:given h:given"),
        ("JOHN V", "given", "john:given v:given"),
        ("EARL J", "given", "earl:given j:given"),
        ("JOHN JR", "given", "john:given"),
        ("INFANT", "given", ""),
        ("BABY", "given", ""),
        ("MARY-ANN", "given", "mary:given ann:given maryann:reading"),
        ("Kari Olsdatter", "given", "kari:given olsdatter:patronymic"),
        ("MC DONALD", "surname", "mcdonald:surname"),
        ("O BRIEN", "surname", "obrien:surname"),
        ("JOHNSON", "surname", "johnson:surname"),
        ("SMITH-KING", "surname", "smith:surname king:surname smithking:reading"),
        ("van der Berg", "surname", "vanderberg:surname berg:stem"),
        ("Vanderberg", "surname", "vanderberg:surname berg:stem"),
        ("Berg, van der", "surname", "vanderberg:surname berg:stem"),
        ("der", "surname", "der:surname"),
        ("van der", "surname", "vander:surname"),
        ("Smith Jr.", "surname", "smith:surname"),
        ("T__NER", "surname", "t__ner:surname"),
        ("_ALE", "surname", "_ale:surname"),
        ("BAR*", "surname", "bar*:surname"),
        ("*Unknown*", "surname", ""),
        ("Unknown_2", "surname", ""),
        ("_UNK", "surname", "_unk:surname"),
        ("N/A", "surname", ""),
    ],
)
def test_reads_a_cell_of_a_known_field(text, field, expected):
    assert pieces(text, field=field) == expected


def test_what_stands_for_a_piece_shares_its_position():
    name = parse_name('Margaret Ann "Peggy" Ruiz de la Vega or Bega')
    assert {piece.text: piece.position for piece in name.pieces} == {
        **{"margaret": 0, "ann": 1, "peggy": 0},
        **{"ruiz": 0, "delavega": 1, "vega": 1, "bega": 1},
    }


@pytest.mark.parametrize(
    ("text", "sex", "relatives"),
    [
        ("Ali s/o Abdul Karim", "M", {"father": "abdul karim"}),
        ("Smith, Mrs. John", "F", {"spouse": "john smith"}),
        ("Mrs. Mary Smith", "F", {}),
        ("Ann dau. of John and Mary Webb", "F", {"father": "john webb", "mother": "mary webb"}),
        ("Tom son of Mary Webb", "M", {"mother": "mary webb"}),
        ("Mr. and Mrs. John Smith", None, {}),
        ("Mary Johnson", None, {}),
    ],
)
def test_finds_relatives_and_the_sex_that_words_imply(text, sex, relatives):
    name = parse_name(text)
    found = {relation: " ".join(piece.text for piece in other.pieces) for relation, other in name.relatives}
    assert (name.sex, found) == (sex, relatives)


@pytest.mark.parametrize(
    ("text", "region", "without", "within"),
    [
        ("Bakos Zsolt", "hungary", None, "zsolt:given bakos:surname"),
        (
            "Daniel Prat Roig",
            "Spain",
            "daniel:given prat:given roig:surname",
            "daniel:given prat:surname roig:surname",
        ),
        ("Jacob Olsen", "norway", "jacob:given olsen:surname", "jacob:given olsen:patronymic"),
    ],
)
def test_a_region_brings_its_customs(text, region, without, within):
    assert pieces(text, region=region) == within
    assert without is None or pieces(text) == without


def test_decomposed_accents_read_like_composed_ones():
    text = "Doña María Muñoz née Йорданова"
    assert parse_name(unicodedata.normalize("NFD", text)) == parse_name(text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a" * (MAX_NAME_LENGTH + 1), {}, "may have 1,000 characters"),
        ("John", {"field": "middle"}, 'no field "middle"'),
        ("John", {"region": "Qqqq"}, "Qqqq"),
    ],
)
def test_refuses_a_bad_request(text, options, message):
    with pytest.raises(BynameError, match=message):
        parse_name(text, **options)


@pytest.mark.parametrize(
    ("text", "own", "husband"),
    [
        ("Kovács Jánosné", "married=kovacs", "János Kovács"),
        ("Kovacs Janosne", "married=kovacs", "Janos Kovacs"),
        ("Jánosné /Kovács/", "married=kovacs", "János Kovács"),
        ("Jánosné Kovács", "married=kovacs", "János Kovács"),
        ("Szentkirályi Ödönné", "married=szentkiralyi", "Ödön Szentkirályi"),
        ("özv. Nagy Péterné szül. Szabó Mária", "given=maria married=nagy birth=szabo", "Péter Nagy"),
        ("Tóth Pálné (Szabó Mária)", "given=maria married=toth birth=szabo", "Pál Tóth"),
        ("Pálné Szabó Mária", "given=maria married=pal birth=szabo", None),
        ("Mária /Kovácsné/", "given=maria married=kovacs", None),
    ],
)
def test_a_hungarian_wife_bears_her_husbands_name(text, own, husband):
    name = parse_name(text)
    assert " ".join(f"{piece.role}={piece.text}" for piece in name.pieces) == own
    assert [f"{his.given} {his.surname}" for _, his in name.relatives] == [husband] * bool(husband)
    assert name.sex == "F"


@pytest.mark.parametrize("text", ["René Chesné", "Dieudonné Tourné", "Josep Torné", "Simonne Sévigné"])
def test_french_and_catalan_names_in_ne_are_no_wives(text):
    name = parse_name(text)
    assert (f"{name.given} {name.surname}", name.sex, name.relatives) == (text, None, ())


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("Jean Dupont né Martin", ["given", "surname", "birth"]),
        ("Jean Roy puîné", ["given", "surname"]),
        ("Nouveau-né Roy", ["surname"]),
        # In old Portuguese registers the second may be a patronymic, but nothing in the name says so.
        ("maria francisca", ["given", "given"]),
    ],
)
def test_words_that_only_look_like_surnames(text, pieces):
    assert [piece.role for piece in parse_name(text).pieces] == pieces


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("not legible in original", []),
        ("unleserlich im Buch", []),
        ("John illegible in the register", ["john"]),
        ("illegible in original /Hale/", ["hale"]),
        ("illegible in original, John", ["john"]),
        ("Unknown de Vries", ["devries", "vries"]),
        ("unknown wu", ["wu"]),
    ],
)
def test_why_a_name_is_missing_is_no_name(text, pieces):
    assert [piece.text for piece in parse_name(text).pieces] == pieces
