import pytest

from factwalk.errors import InputError, ServiceError
from factwalk.sources import open_sources
from factwalk.sources.web import site
from factwalk.testing.loopback_web import replying


def page(title, *links):
    menu = "".join(f'<a href="{link}">x</a>' for link in links)
    return f"<h1>{title}</h1><p>About {title}.</p><nav>{menu}</nav>"


def crawl(address, **how):
    with open_sources(address, **how) as source:
        return sorted(info.title for info in source.documents()), [str(entry) for entry in source.skipped()]


def test_a_crawl_keeps_to_the_site_and_to_its_rules(serve):
    other, web = serve({"/x": page("Other")}), serve()
    web.pages |= {
        "/robots.txt": f"User-agent: *\nDisallow: /closed\nSitemap: {web.url}/map.xml",
        "/map.xml": f"<urlset><url><loc>{web.url}/lone</loc></url><url><loc>{other.url}/x</loc></url>",
        "/index.html": page(
            "Home", "a#top", "a?utm_source=x", "index.html", "closed", "away", f"{other.url}/x"
        ),
        "/a": page("A", "shy", "logo.png"),
        "/shy": '<meta name="robots" content="noindex">' + page("Shy", "b"),
        "/b": page("B"),
        "/lone": page("Lone"),
        "/closed": page("Closed"),
        "/away": replying(302, location=f"{other.url}/x"),
    }
    titles, skipped = crawl(web.url)
    assert titles == ["A", "B", "Home", "Lone"]
    assert [entry.split(": ")[0].removeprefix(web.url) for entry in skipped] == ["/away", "/closed", "/shy"]
    assert other.requests == []
    assert web.requests.count("/a") == 1
    assert not {"/closed", "/logo.png"} & set(web.requests)


def test_a_second_crawl_reads_what_changed_and_tells_gone_from_down(serve, monkeypatch):
    web = serve({"/index.html": page("Home", "a", "b", "c"), **{f"/{n}": page(n.upper()) for n in "bcd"}})
    web.pages["/a"] = page("A", "d")
    crawl(web.url)
    read, real = [], site.read_reply
    monkeypatch.setattr(
        site, "read_reply", lambda reply, **how: read.append(reply.url.path) or real(reply, **how)
    )
    web.pages |= {"/a": replying(503), "/b": replying(404), "/c": page("New")}
    titles, skipped = crawl(web.url)
    assert (titles, read) == (["A", "D", "Home", "New"], ["/c"])
    assert "last copy is used" in skipped[0]


AROUND = """<header><a href="#top">Skip</a> <a href="/">Mill</a><p>Closed on Mondays.</p></header>
<main>{}</main><div class="base"><p>Weir Lane 4</p></div><dialog><footer>Agree</footer></dialog>
<footer id="footer"><h3>More</h3><p><a href="/a">Flour</a> | <a href="/b">Tours</a></p><nav>Menu</nav>
<h3>Office</h3><p><a href="mailto:miller@mill.test?subject=Hi">Write</a></p>
<a href="tel:+15550100">555 0100</a></footer>"""


def passages(address, **how):
    with open_sources(address, **how) as source:
        documents = [source.read(info.id) for info in source.documents()]
    return [(p.title, p.heading, p.text) for document in documents for p in document.passages]


def test_what_surrounds_every_page_is_kept_once_and_without_menus(serve):
    home = AROUND.format(page("Home") + "<h2>News</h2><p>A new wheel.</p>")
    web = serve({"/index.html": home, "/a": AROUND.format(page("A")), "/b": AROUND.format(page("B"))})
    assert passages(web.url) == [
        ("Home", "", "About Home."),
        ("Home", "News", "A new wheel."),
        ("Home", "", "Weir Lane 4\nClosed on Mondays."),
        ("Home", "Office", "Write: miller@mill.test\n555 0100"),
        ("A", "", "About A."),
        ("B", "", "About B."),
    ]


def test_the_surroundings_move_to_the_first_page_that_has_them(serve):
    def holders():
        return [title for title, _, text in passages(web.url) if "miller@" in text]

    web = serve(
        {"/index.html": page("Home", "a", "b"), **{f"/{n}": AROUND.format(page(n.upper())) for n in "ab"}}
    )
    assert holders() == holders() == ["A"]
    web.pages["/a"] = replying(404)
    assert holders() == ["B"]
    web.pages["/index.html"] = AROUND.format(page("Home"))
    assert holders() == ["Home"]


def test_the_limit_on_pages_is_reported(serve, monkeypatch):
    monkeypatch.setenv("FACTWALK_SITE_PAGES", "3")
    web = serve({f"/{n}": page(f"P{n}", n + 1) for n in range(9)})
    titles, skipped = crawl(f"{web.url}/0")
    assert titles == ["P0", "P1", "P2"]
    assert "Raise site_pages" in skipped[0]


def test_a_site_that_cannot_be_read_says_why(serve):
    with pytest.raises(InputError, match=r"robots\.txt does not allow"):
        crawl(serve({"/robots.txt": "User-agent: *\nDisallow: /"}).url)
    with pytest.raises(ServiceError, match="500"):
        crawl(serve({"/": replying(500)}).url)


def test_a_crawl_is_held_to_paths(serve):
    paths = ["/shows/a", "/shows/old/b", "/showstopper", "/past/c"]
    web = serve({"/index.html": page("Home", *paths, "/shows/moved"), **{path: page(path) for path in paths}})
    web.pages["/shows/moved"] = replying(302, location="/past/c")
    titles, skipped = crawl(web.url, include=["shows/"], exclude=["/*/old"])
    assert (titles, [entry.split(": ")[1] for entry in skipped]) == (
        ["/shows/a"],
        ["it redirects to /past/c, which is left out."],
    )
    assert not set(paths[1:]) & set(web.requests)
    assert crawl(web.url, exclude=[f"{web.url}/shows"])[0] == ["/past/c", "/showstopper", "Home"]
    with pytest.raises(InputError, match="leave none of its pages"):
        crawl(web.url, include=["/nothing"])


def test_a_meta_refresh_is_a_redirect(serve):
    def refresh(content):
        return f'<meta HTTP-EQUIV="Refresh" content="{content}">'

    other, web = serve({"/x": page("Other")}), serve()
    web.pages |= {
        "/index.html": refresh("0; URL='/sv/'"),
        "/sv/index.html": refresh("600; url=/timeout") + page("Hem", "away", "loop", "plain"),
        "/sv/away": refresh(f"0;url={other.url}/x"),
        "/sv/loop": refresh("1; url=pool"),
        "/sv/pool": refresh("1; url=loop"),
        "/sv/plain": f"<noscript>{refresh('0; url=/no-scripts')}</noscript>" + page("Plain"),
    }
    titles, skipped = crawl(web.url)
    assert (titles, other.requests) == (["Hem", "Plain"], [])
    assert "another site" in skipped[0] and "more than 5 times" in skipped[1]
