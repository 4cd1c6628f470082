from html.parser import HTMLParser
class Links(HTMLParser):
    def handle_starttag(self, tag, attributes):
        print(self.getpos())
Links().feed("<a>")
