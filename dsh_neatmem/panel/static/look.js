// Sets theme and language before the first paint: the host's when framed, else the user's choice or the browser's.
{
  const root = document.documentElement
  const host = window.frameElement?.ownerDocument
  const language = host?.documentElement.lang || localStorage.getItem('neatmem-language') || navigator.language
  root.lang = language.startsWith('zh') ? 'zh-CN' : 'en'
  root.classList.toggle('framed', Boolean(host))
  if (host) {
    const follow = () => {
      root.dataset.theme = host.body.hasAttribute('data-ds-dark-theme') ? 'dark' : 'light'
    }
    new MutationObserver(follow).observe(host.body, { attributes: true })
    follow()
    // The words are chosen once, as the page loads, and the host may change its language a moment later.
    const followLanguage = () => {
      if (host.documentElement.lang.startsWith('zh') !== root.lang.startsWith('zh')) location.reload()
    }
    new MutationObserver(followLanguage).observe(host.documentElement, { attributeFilter: ['lang'] })
    root.style.setProperty('--font', getComputedStyle(host.body).fontFamily)
  } else {
    root.dataset.theme = localStorage.getItem('neatmem-theme') ?? 'system'
  }
}
