# What a class body and its methods see: fallbacks, declarations, private names and `super()`.
x = 1
def f():
    x = 2
    class B:
        x += 1
        y = x
    class C: y = x
    class D:
        global x
        x = 7
        def m(self): return x
    class E:
        nonlocal x
        x += 10
    return B.y, C.y, D().m()
print(f(), x)
match 1,:
    case (x,): print("t", x)
match 1,2,:
    case (x,y): print("t", x)
match (1,2),:
    case [(x,y)]: print("t", x)

x = "g"
class A:
    for i in range(2):
        y = x
        x = "c"
    z = [x for _ in range(1)]
    w = [q for q in x]
    l = (lambda: x)()
    del x
    v = x
    try: 1/0
    except Exception as e: pass
print(A.y, A.z, A.w, A.l, A.v, A.i, hasattr(A, "e"), hasattr(A,"q"))

class _P:
    __a = 1
    def __m(self, __k=2): return __k + self.__a
    def go(self):
        global __g
        __g = 5
        return self.__m(), self.__m.__name__, self.__m(_P__k=4), dict(__z=1)
    class __In:
        __b = 2
print(_P().go(), _P__g, _P._P__In.__name__, _P._P__In._In__b)
class __: __x = 1
print(__.__x)

class A:
    def f(self): return "A"
    @classmethod
    def c(cls): return cls.__name__
class B(A):
    def f(self):
        g = lambda s: super().f()
        def h(s): return super().f()
        return [super().f() for _ in "a"], g(self), h(self), list(x for x in super().f()), (lambda: self)() is self
    @classmethod
    def c(cls): return super().c() + "!"
print(B().f(), B.c())
def mk(n):
    class L(A):
        def f(self): return super().f() * n
    return L
print([mk(i)().f() for i in (1,2)])

def f():
    """  a
\tb
      c

    """
class A:
    """x
    y"""
def g():
    "\n\n  a\n   b\n "
print(repr(f.__doc__), repr(A.__doc__), repr(g.__doc__))

class E(Exception):
    def __init__(self, a):
        Exception.__init__(self, a + 1)
class F(E):
    def __init__(self):
        super(F, self).__init__(2)
print(repr(F()), F().__class__.__name__)
def f():
    yield
g = lambda: (yield 1)
print(list(g()))
match = case = 1
match match:
    case case: print(case)
match -0.0, b"a", "a" "b":
    case 0, b"a", "a" 'b': print("lit")
