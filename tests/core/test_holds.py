import pytest

from dsh_neatmem.ledger.tombstones import retells

DOG, PORT = "My dog is called Biscuit", "The SSH port is 22"


@pytest.mark.parametrize(
    ("sentence", "held"),
    [
        ("Please forget that my dog is called Biscuit.", DOG),
        ("Delete the memory about my dog Biscuit.", DOG),
        ("I have deleted the memory that your dog is called Biscuit.", DOG),
        ("Don't remember that the SSH port is 22", PORT),
        ("请忘掉我叫李明这件事", "我叫李明"),
    ],
)
def test_a_request_to_forget_retells_what_was_deleted(sentence, held):
    assert retells(sentence, held)


@pytest.mark.parametrize(
    ("sentence", "held"),
    [
        ("Remember that my dog is called Max.", DOG),
        ("Forget that, my dog is called Max.", DOG),
        ("My dog is not called Biscuit, he is Max.", DOG),
        ("The SSH port was 22, now it is 2200.", PORT),
        ("We changed the SSH port from 22 to 2200.", PORT),
        ("端口从 22 改成了 2200", "端口是 22"),
    ],
)
def test_a_correction_does_not(sentence, held):
    assert not retells(sentence, held)
