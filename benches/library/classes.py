# Classes, inheritance, properties and data classes: pricing a day's orders.
@dataclasses.dataclass
class Item:
    name: str
    cents: int
    count: int = 1

    @property
    def total(self):
        return self.cents * self.count


class Order:
    def __init__(self, number):
        self.number = number
        self.items = []

    def add(self, item):
        self.items.append(item)
        return self

    def total(self):
        return sum(item.total for item in self.items)


class Discounted(Order):
    def __init__(self, number, percent):
        super().__init__(number)
        self.percent = percent

    def total(self):
        return super().total() * (100 - self.percent) // 100


takings, samples = 0, 0
sample = Item("part", 150)
for number in range(60000):
    order = Discounted(number, number % 20) if number % 3 == 0 else Order(number)
    for n in range(4):
        order.add(Item("part", 150 + n * 25, count=1 + number % 4))
    takings += order.total()
    if isinstance(order, Discounted) and order.items[0] == sample:
        samples += 1
print(takings, samples)
