package text

func (p *printer) profiles() {}
